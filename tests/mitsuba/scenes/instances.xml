<scene version="3.0.0">
  <default name="depth" value="4"/>
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="0.3"/></emitter>
  <shape type="sphere">
    <point name="center" value="3 5 3"/>
    <float name="radius" value="1"/>
    <emitter type="area"><rgb name="radiance" value="25"/></emitter>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale value="6"/>
      <rotate x="1" angle="-90"/>
      <translate value="0 -1.1 0"/>
    </transform>
  </shape>
  <shape type="shapegroup" id="toy">
    <shape type="cube">
      <transform name="to_world"><scale value="0.5"/></transform>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.8 0.3 0.2"/></bsdf>
    </shape>
    <shape type="sphere">
      <point name="center" value="0.5 0.9 0"/>
      <float name="radius" value="0.4"/>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.2 0.4 0.8"/></bsdf>
    </shape>
  </shape>
  <alias id="toy" as="copy"/>
  <shape type="instance">
    <ref id="toy"/>
    <transform name="to_world">
      <rotate y="1" angle="40"/>
      <translate value="-1.8 -0.5 0"/>
    </transform>
  </shape>
  <shape type="instance">
    <ref id="copy"/>
    <transform name="to_world">
      <matrix value="-1 0.3 0 0  0 1.4 0 0  0 0 0.7 0  0 0 0 1"/>
    </transform>
  </shape>
  <shape type="sphere">
    <transform name="to_world"><scale value="0.4 0.4 0.4"/><translate value="2 0 1"/></transform>
  </shape>
</scene>
