<scene version="3.0.0">
  <integrator type="direct"/>
  <emitter type="constant"><rgb name="radiance" value="1"/></emitter>
  <bsdf type="twosided" id="colors">
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
      </texture>
    </bsdf>
  </bsdf>
  <shape type="cube">
    <transform name="to_world"><rotate y="1" angle="30"/><translate value="-1 0 0"/></transform>
    <ref id="colors"/>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.6 0.6 4"/>
    <float name="radius" value="0.4"/>
    <bsdf type="diffuse"><rgb name="reflectance" value="0"/></bsdf>
  </shape>
</scene>
