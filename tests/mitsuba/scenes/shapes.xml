<scene version="3.0.0">
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="1"/></emitter>
  <bsdf type="twosided" id="colors">
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
      </texture>
    </bsdf>
  </bsdf>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9 0.8 1"/><translate value="-1.9 1 0"/></transform>
    <ref id="colors"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="-0.9 0.8 1"/><translate value="0 1 0"/></transform>
    <ref id="colors"/>
  </shape>
  <shape type="disk">
    <transform name="to_world">
      <rotate z="1" angle="30"/>
      <scale value="1 0.8 1"/>
      <translate value="1.9 1 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="cube">
    <transform name="to_world">
      <scale value="0.6"/>
      <rotate x="0.6" y="0.8" angle="50"/>
      <translate value="-1.9 -0.9 0"/>
    </transform>
    <ref id="colors"/>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 -0.9 0"/>
    <float name="radius" value="0.9"/>
    <ref id="colors"/>
  </shape>
  <shape type="cylinder">
    <point name="p0" value="1.3 -1.5 0"/>
    <point name="p1" value="2.4 -0.4 0.3"/>
    <float name="radius" value="0.5"/>
    <ref id="colors"/>
  </shape>
</scene>
